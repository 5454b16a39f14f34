"""How AutoBayes chooses its terms, and weighs them."""
