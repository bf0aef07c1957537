"""BioC, in XML and in JSON (https://bioc.sourceforge.net)."""
