"""What is learned before the labels are: word vectors and word classes."""
