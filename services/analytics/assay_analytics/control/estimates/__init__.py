"""What a submission would ask and cost, worked out without a call."""
