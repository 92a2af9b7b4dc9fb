"""De novo tools' tables and lists of reads."""
