"""What an operator needs: health checks, metrics and the doctor."""
