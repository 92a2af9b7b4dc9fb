"""What is saved: the documents, and the project file that holds them."""
