"""Find clinical entities in English and Chinese notes."""
