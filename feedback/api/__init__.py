"""The REST API. It calls the functions that the pages and the admin call."""
