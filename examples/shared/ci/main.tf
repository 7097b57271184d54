resource "demo_instance" "runner" {
  name          = "ci-runner"
  instance_type = "large"
  tags          = { Owner = "platform-team" }
}
