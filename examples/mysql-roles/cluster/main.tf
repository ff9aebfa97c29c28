# Stands in for a module that creates the cluster: its outputs are unknown in the first plan.

variable "endpoint" {
  type = string
}

variable "password" {
  type      = string
  sensitive = true
}

resource "terraform_data" "cluster" {
  input = { endpoint = var.endpoint, password = var.password }
}

output "endpoint" {
  value     = terraform_data.cluster.output.endpoint
  sensitive = true
}

output "password" {
  value     = terraform_data.cluster.output.password
  sensitive = true
}
