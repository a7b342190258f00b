"""Find, fingerprint and decode photos; read and write their face tags."""
