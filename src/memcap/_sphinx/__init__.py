"""The Sphinx extensions that build the website and the PDF from the executed notebooks."""
