module debugmcp

go 1.21
