"""The shapes of predictors, and an encoding that is learnt on some rows and replayed on others."""
