<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gapfill-project">
    <comment>GapFill project</comment>
    <icon name="gapfill"/>
    <glob pattern="*.gapfill"/>
  </mime-type>
  <mime-type type="application/x-gapfill-model">
    <comment>GapFill model</comment>
    <icon name="gapfill"/>
    <glob pattern="*.gapfill-model"/>
  </mime-type>
  <mime-type type="text/x-fasta">
    <comment>FASTA sequences</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.fasta"/>
    <glob pattern="*.fa"/>
    <glob pattern="*.faa"/>
  </mime-type>
  <mime-type type="chemical/x-pdb">
    <comment>PDB structure</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.pdb"/>
  </mime-type>
  <mime-type type="chemical/x-mmcif">
    <comment>mmCIF structure</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.cif"/>
    <glob pattern="*.mmcif"/>
  </mime-type>
</mime-info>
