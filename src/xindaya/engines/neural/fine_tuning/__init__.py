"""Fine-tuning of a trained model, the base: by LoRA if it is pretrained, and in full if it is our own."""
