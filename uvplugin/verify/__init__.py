"""From the search's best paths to accept, ask or reject."""
