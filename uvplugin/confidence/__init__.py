"""Stage 4, confidence: gives each hypothesis its calibrated odds of having been said."""
