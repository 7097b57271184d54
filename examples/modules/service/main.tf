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

variable "owner" {
  type = string
}

variable "subnet_id" {
  type = string
}

variable "servers" {
  type = number
}

data "demo_image" "linux" {
  name = "linux"
}

resource "demo_instance" "server" {
  count         = var.servers
  name          = "${var.name}-${count.index}"
  image         = data.demo_image.linux.id
  instance_type = "medium"
  subnet_id     = var.subnet_id
  tags          = { Owner = var.owner }
}

resource "demo_volume" "cache" {
  count     = var.servers
  name      = "${var.name}-cache-${count.index}"
  size      = 50
  encrypted = true
}

resource "demo_attachment" "cache" {
  count       = var.servers
  instance_id = demo_instance.server[count.index].id
  volume_id   = demo_volume.cache[count.index].id
}
