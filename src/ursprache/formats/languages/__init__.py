"""What is known of languages by their codes and names: Glottolog's classification, places and dates."""
