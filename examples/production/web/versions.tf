terraform {
  required_providers {
    demo = {
      source  = "driftline.test/examples/demo"
      version = "~> 1.0"
    }
  }
}
