# Another account shares its LF-tags with this one, and a local role is given tag policies on them.
# Try it without AWS:
#
#   grantwise sandbox -- sh -c 'terraform init && terraform apply && terraform plan && terraform destroy'

terraform {
  required_providers {
    grantwise = { source = "localhost/grantwise/grantwise" }
  }
}

variable "principal" {
  description = "The local role that is given access."
  default     = "arn:aws:iam::222222222222:role/analyst"
}

variable "tag_owner" {
  description = "The account that shares the tags. Null lets Grantwise find it."
  type        = string
  default     = "111111111111"
}

locals {
  # What was shared is domain = sales or marketing.
  expressions = {
    equal     = { domain = ["sales", "marketing"] }
    narrower  = { domain = ["sales"] }
    multi_key = { domain = ["marketing"], sensitivity = ["public", "internal"] }
  }
}

resource "aws_lakeformation_permissions" "databases" {
  provider = grantwise
  for_each = local.expressions

  principal                     = var.principal
  permissions                   = ["DESCRIBE"]
  permissions_with_grant_option = []

  lf_tag_policy {
    catalog_id    = var.tag_owner
    resource_type = "DATABASE"

    dynamic "expression" {
      for_each = each.value
      content {
        key    = expression.key
        values = expression.value
      }
    }
  }
}

resource "aws_lakeformation_permissions" "tables" {
  provider = grantwise
  for_each = local.expressions

  principal                     = var.principal
  permissions                   = ["DESCRIBE", "SELECT"]
  permissions_with_grant_option = []

  lf_tag_policy {
    catalog_id    = var.tag_owner
    resource_type = "TABLE"

    dynamic "expression" {
      for_each = each.value
      content {
        key    = expression.key
        values = expression.value
      }
    }
  }
}
