"""Turns translated sentences into edits that leave a document's structure unchanged, or into a refusal."""
