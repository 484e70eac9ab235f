"""The Wyoming speech-to-text and intent service."""
