"""From a logged trial to a Case, and from its verdict back to a role."""
