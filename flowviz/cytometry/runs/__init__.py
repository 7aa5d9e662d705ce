"""The run itself: its clock, and the stretches in which the flow was not steady."""
