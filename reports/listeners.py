"""What the reports app does for the bus: its kinds of step, and the events that it hears."""
