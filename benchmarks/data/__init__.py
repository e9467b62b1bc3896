"""Loading, generating and converting the data sets."""
