# Roles and global privileges on Aurora MySQL, granted by the master user, who has no SUPER.
# The blocks are written for petoju/mysql. Only `provider = grantwise` is new.

terraform {
  required_providers {
    grantwise = { source = "localhost/grantwise/grantwise" }
  }
}

variable "endpoint" {
  type = string
}

variable "username" {
  type = string
}

variable "password" {
  type      = string
  sensitive = true
}

module "cluster" {
  source   = "./cluster"
  endpoint = var.endpoint
  password = var.password
}

# The endpoint and the password are not known until the cluster has been applied.
provider "grantwise" {
  mysql {
    endpoint = module.cluster.endpoint
    username = var.username
    password = module.cluster.password
  }
}

resource "mysql_user" "dba" {
  provider           = grantwise
  user               = "dba"
  host               = "%"
  plaintext_password = "example-password"
}

resource "mysql_grant" "dba_roles" {
  provider = grantwise
  user     = mysql_user.dba.user
  host     = mysql_user.dba.host
  database = "*"
  grant    = true
  roles = [
    "AWS_LOAD_S3_ACCESS",
    "AWS_SELECT_S3_ACCESS",
    "AWS_LAMBDA_ACCESS",
    "AWS_SAGEMAKER_ACCESS",
    "AWS_COMPREHEND_ACCESS",
  ]
}

resource "mysql_grant" "dba_privileges" {
  provider = grantwise
  user     = mysql_user.dba.user
  host     = mysql_user.dba.host
  database = "*"
  grant    = true
  privileges = [
    "SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "RELOAD", "PROCESS",
    "REFERENCES", "INDEX", "ALTER", "SHOW DATABASES", "CREATE TEMPORARY TABLES", "LOCK TABLES",
    "EXECUTE", "REPLICATION SLAVE", "REPLICATION CLIENT", "CREATE VIEW", "SHOW VIEW",
    "CREATE ROUTINE", "ALTER ROUTINE", "CREATE USER", "EVENT", "TRIGGER",
  ]
}
