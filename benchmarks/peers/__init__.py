"""What nodewise is measured against."""
