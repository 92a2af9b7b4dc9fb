"""From de novo reads to scaffolds. docs/methods/assembly.md describes the method."""
