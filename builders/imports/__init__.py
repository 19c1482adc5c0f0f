"""From other paraphrase databases to ours."""
