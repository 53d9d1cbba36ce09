"""What both jobs read and write with."""
