"""Roll tagged notes up by note or by patient."""
