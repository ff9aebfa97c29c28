# A filesystem and a directory that each declare one default entry. The service adds three default base entries
# and a mask. They cause no diff here, and a hand edit of any of them does.
#
#   grantwise sandbox -- terraform apply
#
# The variables' defaults are the sandbox's.

terraform {
  required_providers {
    grantwise = { source = "localhost/grantwise/grantwise" }
  }
}

variable "storage_account_id" {
  type    = string
  default = "/subscriptions/5ab5c000-0000-4000-8000-000000000001/resourceGroups/data-platform/providers/Microsoft.Storage/storageAccounts/datalake"
}

variable "etl_object_id" {
  type    = string
  default = "631fd8e1-ffac-493e-847a-9eeeaeb7c7ff"
}

variable "spell_out" {
  description = "Lists what the service adds too. It is the same ACL, so switching is no change."
  type        = bool
  default     = false
}

locals {
  declared = [
    { scope = null, type = "user", id = null, permissions = "rwx" },
    { scope = null, type = "group", id = null, permissions = "r-x" },
    { scope = null, type = "other", id = null, permissions = "---" },
    { scope = "default", type = "user", id = var.etl_object_id, permissions = "rwx" },
  ]
  added = [
    { scope = "default", type = "user", id = null, permissions = "rwx" },
    { scope = "default", type = "group", id = null, permissions = "r-x" },
    { scope = "default", type = "mask", id = null, permissions = "rwx" },
    { scope = "default", type = "other", id = null, permissions = "---" },
  ]
  entries = concat(local.declared, [for entry in local.added : entry if var.spell_out])
}

resource "azurerm_storage_data_lake_gen2_filesystem" "landing" {
  provider           = grantwise
  name               = "landing"
  storage_account_id = var.storage_account_id

  dynamic "ace" {
    for_each = local.entries
    content {
      scope       = ace.value.scope
      type        = ace.value.type
      id          = ace.value.id
      permissions = ace.value.permissions
    }
  }
}

resource "azurerm_storage_data_lake_gen2_path" "orders" {
  provider           = grantwise
  path               = "orders"
  filesystem_name    = azurerm_storage_data_lake_gen2_filesystem.landing.name
  storage_account_id = var.storage_account_id
  resource           = "directory"

  dynamic "ace" {
    for_each = local.entries
    content {
      scope       = ace.value.scope
      type        = ace.value.type
      id          = ace.value.id
      permissions = ace.value.permissions
    }
  }
}
