"""From Cloudy to the emulator's weights. Nothing that predicts or fits imports this package."""
