"""What a trained model is and how it answers. Knows neither HTTP nor scikit-learn."""
