"""Files in and out: tables, folders of documents, predictions and the model file."""
