# A team shares its cluster, and can still manage and delete it after the permissions are destroyed.
# The block is written for databricks/databricks. Only `provider = grantwise` is new.
#
#   grantwise sandbox -- terraform apply

terraform {
  required_providers {
    grantwise = { source = "localhost/grantwise/grantwise" }
  }
}

variable "cluster_id" {
  description = "A cluster that the caller created. The caller is not an admin."
  type        = string
  default     = "0101-120000-etl00001"
}

variable "group" {
  type    = string
  default = "data-engineers"
}

variable "level" {
  description = "With CAN_RESTART, a plain overwrite would lose the cluster already on create."
  type        = string
  default     = "CAN_MANAGE"
}

resource "databricks_permissions" "cluster" {
  provider   = grantwise
  cluster_id = var.cluster_id

  access_control {
    group_name       = var.group
    permission_level = var.level
  }
}
