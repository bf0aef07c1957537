"""Score predictions against gold."""
