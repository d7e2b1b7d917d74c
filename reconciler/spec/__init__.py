"""What users write: a model for each kind of document, value types and the condition grammar."""
