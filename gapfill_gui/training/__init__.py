"""The scripts that rebuild `resources`. Only they import torch, and no bundle holds them."""
