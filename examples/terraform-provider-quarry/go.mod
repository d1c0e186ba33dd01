module example.com/terraform-provider-quarry

go 1.24
