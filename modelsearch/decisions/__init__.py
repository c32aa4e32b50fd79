"""What a model says about a decision: effects, what-ifs, returns and due-tos."""
