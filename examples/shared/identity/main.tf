data "demo_account" "current" {}

resource "demo_role" "deploy" {
  name = "deploy"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { AWS = [data.demo_account.current.id, "111111111111", "222222222222"] }
    }]
  })
}
