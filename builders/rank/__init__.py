"""From counted phrase pairs to ranked lists of paraphrases."""
