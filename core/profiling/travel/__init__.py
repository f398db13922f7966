"""How far apart two places are, over open ground or along streets."""
