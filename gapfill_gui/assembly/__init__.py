"""From de novo reads to scaffolds. docs/assembly-method.md describes the method."""
