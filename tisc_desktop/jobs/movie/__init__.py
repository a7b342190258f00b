"""A person through the years: the face movie, the poster and the average face."""
