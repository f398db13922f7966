"""Finding patterns with a rotten core (Wang, Rudin, Wagner and Sevieri, Big Data 3:1, 2015)."""
