"""Structure files, backbone geometry, Protein Blocks and domain cutting."""
