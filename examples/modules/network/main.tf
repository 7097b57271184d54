terraform {
  required_providers {
    demo = {
      source = "driftline.test/examples/demo"
    }
  }
}

variable "name" {
  type = string
}

variable "cidr_block" {
  type = string
}

resource "demo_network" "this" {
  name       = var.name
  cidr_block = var.cidr_block
  tags       = { Owner = "network-team" }
}

resource "demo_subnet" "private" {
  for_each   = { a = 1, b = 2, c = 3 }
  name       = "${var.name}-private-${each.key}"
  network_id = demo_network.this.id
  cidr_block = cidrsubnet(var.cidr_block, 8, each.value)
}

resource "demo_security_group" "edge" {
  name       = "${var.name}-edge"
  network_id = demo_network.this.id
  ingress    = [{ from_port = 443, to_port = 443, protocol = "tcp", cidr_blocks = ["0.0.0.0/0"] }]
}
