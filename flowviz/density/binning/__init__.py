"""From events to counts on a grid, with their piles and ties set right."""
