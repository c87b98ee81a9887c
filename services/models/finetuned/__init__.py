"""Kind `finetuned`: an allowed encoder, trained end to end in torch and scored by ONNX Runtime."""
