tag_owner = null
