"""What was seen in one case. A trace stands alone: nothing in it points back to a script or a connector."""
